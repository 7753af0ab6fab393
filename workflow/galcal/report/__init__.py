"""Tables, figures and the page, from a finished fit."""
