from hashlife.cli import main

main()
