import os

os.environ["SDL_VIDEODRIVER"] = "dummy"
# The tests run side by side, and their matrices are small.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
