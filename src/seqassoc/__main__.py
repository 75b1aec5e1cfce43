from seqassoc.cli import main

main(prog_name="seqassoc")
