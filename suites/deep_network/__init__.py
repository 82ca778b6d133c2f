"""The suite of `deep-network`: a module for each step of the network, in the lessons' order."""
