"""Runs native code in a child process, and reads what it leaves behind."""
