{
 "name": "toy",
 "batch": 50,
 "simulator": {
  "kind": "command",
  "command": "python -S {study_dir}/model.py {parameters} {output} {redshift}"
 },
 "parameters": {
  "level": [
   0,
   2
  ],
  "slope": [
   0,
   1
  ],
  "offset": 0
 },
 "datasets": {
  "line": {
   "file": "line.csv"
  },
  "bump": {
   "file": "bump.csv"
  }
 },
 "method": {
  "kind": "optimise",
  "runs": 12,
  "refit": 2,
  "sampler": {
   "kind": "metropolis",
   "chains": 2,
   "steps": 40,
   "jobs": 1
  }
 },
 "figures": {
  "dpi": 40
 }
}
