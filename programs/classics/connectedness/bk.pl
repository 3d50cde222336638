% Learn connected(X,Y): a path of one edge or more leads from X to Y. Model-written, by benchmarks/classics.py.
edge(n0,n10). edge(n0,n2). edge(n10,n3). edge(n10,n5). edge(n11,n13). edge(n12,n1). edge(n12,n4). edge(n13,n4).
edge(n2,n12). edge(n4,n8). edge(n5,n0). edge(n6,n5). edge(n7,n6). edge(n8,n11).
