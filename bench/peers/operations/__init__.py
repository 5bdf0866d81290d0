"""The peers of bench/operations. `cpu` and `gpu` each have a function for each job, which gives its peers."""
