"""Files that hold arrays: NumPy, MATLAB, HDF5 and raw samples."""
