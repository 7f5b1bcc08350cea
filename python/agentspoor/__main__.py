from agentspoor._cli import main

main()
