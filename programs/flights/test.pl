% Model-written: pairs that train.pl does not have.
pos(reaches(riga, bern)).
pos(reaches(riga, rome)).
pos(reaches(riga, cairo)).
neg(reaches(cairo, riga)).
neg(reaches(lima, tunis)).
neg(reaches(porto, tunis)).
