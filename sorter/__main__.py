from sorter.cli import main

main(prog_name="sorter")
