"""A server on this machine for the review pages, which saves corrections as they are made."""
