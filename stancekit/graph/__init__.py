"""Graphs, random walks and node2vec."""
