name: wrapped
batch: 50
simulator: {kind: command, command: "sh go.sh {parameters} {output}"}
parameters: {level: [0, 2], slope: [0, 1]}
datasets: {line: {file: line.csv, weight: 2}, bump: {file: bump.csv, weight: 0.5}}
method:
  runs: 8
  waves: false
  sampler: {kind: metropolis, chains: 2, steps: 40, jobs: 1}
  likelihood: {kind: laplace, b: 0.01}
