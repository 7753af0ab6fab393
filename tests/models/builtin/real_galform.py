"""The built-in model against real GALFORM output. Offsets are in dex, built-in minus GALFORM."""

import h5py
import numpy as np
import pandas as pd

from galcal.models.builtin import attenuation, ultraviolet
from galcal.models.builtin.constants import I_BAND
from galcal.models.builtin.model import form_galaxies, make_model
from galcal.models.builtin.records import GLIMPSE
from tests.shared_files import shared

LACEY16 = {"alphahot": 3.2, "alpha_reheat": 0.64}
# Galaxies with a greater central optical depth are over-represented in the P-Millennium sample.
DUSTY = 0.5
# log10 of Msun/h. In heavier haloes, most of the model's central galaxies have no disc.
HALO_RANGES = [(10.25, 11.25), (11.25, 11.75), (11.75, 12.5), (12.5, 13.25)]


def galaxies_today(simulator, **changes):
    """A table of the model's records at z = 0, in Msun, kpc and Gyr."""
    forest = simulator.forest(0.0)
    model = make_model(simulator.fiducial({}) | changes, "kennicutt", universal_imf=False)
    records = form_galaxies(model, forest)[0]
    table = pd.DataFrame(forest.rows)
    for name in records.dtype.names:
        table[name] = records[name][:, I_BAND] if name.endswith("light") else records[name]
    table["central"] = table.index < forest.steps["haloes"][forest.steps["end"] == 0].item()
    return table


def offset(model, real, column, against, edges):
    """Of the median of `column`, averaged over bins of log10 `against` as the real sample is."""
    offsets, counts = [], []
    for low, high in zip(10 ** edges[:-1], 10 ** edges[1:], strict=True):
        ours, theirs = (rows[rows[against].between(low, high)] for rows in (model, real))
        if column.endswith("radius"):
            ours, theirs = ours[ours[column] > 0], theirs[theirs[column] > 0]
        if len(theirs):
            median = np.quantile(ours[column], 0.5, weights=ours.weight, method="inverted_cdf")
            offsets.append(np.log10(max(median, 1e-30) / theirs[column].median()))
            counts.append(len(theirs))
    return np.average(offsets, weights=counts)


def lacey16_dwarfs(simulator):
    """Central galaxies of a Lacey16 run at z < 0.3, in haloes of 10^10.4-10^11.2 Msun."""
    names = {"Mstars_disk": "disc", "Mgas_disk": "cold", "SFR": "disc_sfr"}
    names |= {"r_disk": "disc_radius", "v_disk": "disc_velocity"}
    with h5py.File(shared("galform-samples/magnetizer_example_input.hdf5")) as file:
        group = file["Input"]
        chosen = (group["central"][()] == 1) & (group["z"][()] < 0.3)
        real = pd.DataFrame({ours: group[name][()][chosen] for name, ours in names.items()})
        real["halo_mass"] = group["Mhalo"][()][chosen]
    real["disc_sfr"] *= 1e9
    model, edges = galaxies_today(simulator, **LACEY16).query("central"), np.linspace(10.4, 11.2, 5)
    return {name: offset(model, real, name, "halo_mass", edges) for name in names.values()}


def gp20_centrals(simulator, low, high):
    """Central galaxies of a single-IMF variant, between two log10 halo masses in Msun/h."""
    names = {"mstar_disk": "disc", "mgas_disk": "cold"}
    names |= {"rhm_disk": "disc_radius", "rhm_bulge": "bulge_radius"}
    with h5py.File(shared("galform-samples/GP20_31p25kpc_z0_example_vol0.hdf5")) as file:
        real = pd.DataFrame({name: column[()] for name, column in file["data"].items()})
    real = real.query("type == 0").rename(columns=names | {"mh": "halo_mass"})
    real[["disc_radius", "bulge_radius"]] *= 1e3
    model = galaxies_today(simulator, **LACEY16).query("central")
    model[["halo_mass", *names.values()]] *= simulator.cosmology.h
    edges = np.arange(low, high + 0.1, 0.25)
    return {name: offset(model, real, name, "halo_mass", edges) for name in names.values()}


def p_millennium():
    """Galaxies in the model's own cosmology, in Msun and kpc, with light as 10^(-0.4 M_AB)."""
    sample = np.load(shared("galform-samples/galform_lc16_diffuse_dust_reference.npz"))
    real, h = pd.DataFrame({name: sample[name] for name in sample}), sample["h0"]
    return real.assign(
        disc_radius=1e3 * real.rdisk / h,
        bulge_radius=1e3 * real.rbulge / h,
        disc_light=real.Ld_I / h**2,
        bulge_light=real.Lb_I / h**2,
        cold_metals=real.cold_metal / h,
    )


def p_millennium_sizes(simulator, *, dusty):
    """Radii at the same I-band light of the component, where that is brighter than -12."""
    model, real = galaxies_today(simulator), p_millennium()
    depth = attenuation.central_depth(model.cold_metals, model.disc_radius, simulator.fiducial({}))
    model, real = model[(depth > DUSTY) == dusty], real[(real.tauv0 > DUSTY) == dusty]
    edges = np.arange(8.0, 9.3, 0.4) if dusty else np.arange(4.8, 9, 0.8)
    return {
        f"{part}_radius": offset(model, real, f"{part}_radius", f"{part}_light", edges)
        for part in ("disc", "bulge")
    }


def ultraviolet_dimming(simulator):
    """Magnitudes of diffuse attenuation at 1500 Angstrom, ours and GALFORM's, of its galaxies."""
    real = p_millennium().query("tauv0 > 0.01")
    views = np.zeros(len(real), GLIMPSE)
    views["disc"], views["bulge"] = real.Ld_GA, real.Lb_GA
    for name in ("cold_metals", "disc_radius", "bulge_radius"):
        views[name] = real[name]
    cos_i, extinction = np.cos(np.radians(real.inc.to_numpy())), simulator.forest(0.0).extinction
    ours = ultraviolet.magnitudes(views, cos_i, simulator.fiducial({}), extinction)
    bare = -2.5 * np.log10(real.Ld_GA + real.Lb_GA).to_numpy()
    return ours - bare, real.mag_GA_tot_ext.to_numpy() - bare


def stellar_density(simulator, redshift, **changes):
    """Against the single-IMF variant of Mitchell et al. (2018)."""
    real = pd.read_csv(
        shared("physics/galform_predictions/baryon_budget_mitchell18.csv"), comment="#"
    )
    rows = simulator.catalogues(simulator.fiducial({}) | changes, {}, redshift)[0]
    density = rows["weight"] @ rows["stellar_mass"] * simulator.cosmology.h**2
    return np.log10(density) - np.interp(-redshift, -real.z, real.log_rho_stars)
