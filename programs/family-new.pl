% One more generation, which family.pl does not mention.
father(george_vi, elizabeth_ii).
mother(elizabeth_bowes_lyon, elizabeth_ii).
mother(cecilia_cavendish_bentinck, elizabeth_bowes_lyon).
father(claude_bowes_lyon, elizabeth_bowes_lyon).
