bump: none
