nn(net, [X]) :: high(X).
