% Two networks read a word's profile. No example says what flies or what swims.
kan(air_net, [fly(X), sing(X), hunt(X)]) :: flies(X).
kan(water_net, [swim(X), dive(X), run(X)]) :: swims(X).

lands(X) :- \+flies(X), \+swims(X).
may_meet(X, Y) :- flies(X), flies(Y).
may_meet(X, Y) :- swims(X), swims(Y).
may_meet(X, Y) :- lands(X), lands(Y).
