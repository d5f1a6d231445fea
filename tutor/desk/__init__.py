"""The writing desk: its pages, its JSON routes and its socket."""
