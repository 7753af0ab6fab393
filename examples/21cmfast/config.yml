# 21cmFAST's own blocks of settings. F_STAR10 and M_TURN are logarithms.
user_params:
  HMF: 1 # Sheth-Tormen
  USE_INTERPOLATION_TABLES: true
cosmo_params:
  hlittle: 0.6766
flag_options:
  USE_MASS_DEPENDENT_ZETA: true
astro_params:
  F_STAR10: {{F_STAR10}}
  ALPHA_STAR: {{ALPHA_STAR}}
  M_TURN: {{M_TURN}}
  t_STAR: {{t_STAR}}
