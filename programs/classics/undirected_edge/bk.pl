% Learn joined(X,Y): an edge leads from X to Y or back. Model-written, by benchmarks/classics.py.
edge(n0,n1). edge(n0,n3). edge(n1,n5). edge(n1,n8). edge(n10,n3). edge(n10,n5). edge(n10,n7). edge(n11,n0).
edge(n11,n1). edge(n11,n8). edge(n2,n10). edge(n2,n11). edge(n4,n10). edge(n5,n0). edge(n5,n11). edge(n6,n7).
edge(n7,n9). edge(n8,n0).
