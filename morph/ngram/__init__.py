"""N-gram language models: estimated in numpy, looked up in numpy or on a device."""
