% Rules in the manner of an expert's, over signs that each read a few measurements of cell nuclei.
% They are model-written to make an example. Do not use them in medicine.
kan(size_net, [worst_radius(X), area_error(X)]) :: large(X).
kan(shape_net, [worst_concave_points(X), worst_smoothness(X)]) :: irregular(X).
kan(texture_net, [worst_texture(X)]) :: coarse(X).

% A small sample is malignant only if it has both other signs.
t(0.9) :: malignant(X) :- large(X).
t(0.9) :: malignant(X) :- irregular(X), coarse(X).
