% A probabilistic logic program in ProbLog. This file is the model: edit it, and the answers change.
% Facts are stored under the names that start with known_, and a known fact has probability 1.
% Any other atom has (1 - prod(1 - p)) * prod(1 - q), over the rules p and exceptions q that fire.
% A numbered helper holds a rule's body, so that the rule counts once however many ways it holds.

disrupts(X,Y) :- known_disrupts(X,Y).

loss_raises_risk_of(X,Y) :- known_loss_raises_risk_of(X,Y).

predisposes_to(X,Y) :- known_predisposes_to(X,Y).

% chain: holds for 43 of the 48 pairs it fits
predisposes_to_1(X,Y) :- known_disrupts(X,A), known_loss_raises_risk_of(A,Y).
0.877::predisposes_to(X,Y) :- predisposes_to_1(X,Y).
