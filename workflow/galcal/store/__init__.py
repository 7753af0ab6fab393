"""The store of finished runs, and the ledgers of proposed points."""
