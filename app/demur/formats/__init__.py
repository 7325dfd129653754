"""Reading and writing files. Bytes in, plain values out: no database, no HTTP."""
