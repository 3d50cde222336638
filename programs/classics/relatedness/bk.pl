% Learn related(X,Y): a chain of parents and children leads from X to Y, who may be X. Model-written, by
% benchmarks/classics.py.
parent(p0,p17). parent(p0,p5). parent(p1,p12). parent(p10,p11). parent(p13,p15). parent(p14,p10). parent(p14,p6).
parent(p15,p14). parent(p16,p3). parent(p2,p12). parent(p2,p19). parent(p20,p17). parent(p20,p9). parent(p4,p9).
parent(p5,p18). parent(p6,p7). parent(p8,p19).
