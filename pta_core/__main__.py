from pta_core.cli.main import main

main()
