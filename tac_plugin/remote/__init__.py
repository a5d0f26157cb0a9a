"""Workers on other machines, which share no file system with the run's folder."""
