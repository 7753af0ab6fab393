"""Constants in the model's units: Msun, kpc, km/s and Gyr, with no factors of h."""

G = 4.30091e-6  # kpc (km/s)^2 / Msun
GYR_PER_CROSSING = 0.977792  # one kpc / (km/s), in Gyr
SOLAR_METALLICITY = 0.02
LIGHT_SPEED = 299792.458

# The same units in cgs.
MSUN = 1.98841e33
KPC = 3.0856776e21
GYR = 3.15576e16
LSUN = 3.839e33
BOLTZMANN = 1.380649e-16
PLANCK = 6.62607e-27
ATOMIC_MASS = 1.660539e-24

HALF_MASS_RADIUS = 1.678  # of an exponential disc, in scale lengths
TINY = 1e-15  # keeps ratios and logarithms finite; single precision holds its square

# Entries of a vector of starlight: three filters, six broad bands that hold all the energy,
# ionising photons and the ultraviolet. tools/reduce_ssp_grid.py gives their units.
K_BAND, R_BAND, I_BAND = range(3)
FILTERS = slice(0, 3)
BROAD_BANDS = slice(3, 9)
IONISING, ULTRAVIOLET = 9, 10
# In micron. Ionising photons become H-alpha, so their entry is its wavelength.
WAVELENGTHS = (2.2, 0.618, 0.75, 0.095, 0.14, 0.285, 0.565, 1.1, 2.2, 0.6563, 0.15)
# A galaxy holds its ultraviolet light at this many times, centred on the snapshot.
EPOCHS = 7
LIGHTS = ULTRAVIOLET + EPOCHS
