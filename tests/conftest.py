import os

# The tests run in several processes, where the libraries' own threads would only fight for cores.
for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(name, "1")
