"""`python -m bdx_desktop [FILE...]` opens the window."""

from bdx_desktop.gui.launch import main

main()
