"""The `simulator` block for GALFORM. The defaults are those of P-Millennium."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from galcal.settings import Scalar, Settings

Name = Annotated[str, Field(pattern=r"^[^\s/]+$")]


class Properties(Settings):
    """What `sample_gals` calls each quantity. `null` drops it, with the tables that need it."""

    mag_k: Name = Field(default="mag_UKIRT-K_r_tot_ext", description="Attenuated rest-frame K.")
    mag_r: Name | None = Field(
        default="mag_SDSS-r_r_tot_ext", description="Attenuated rest-frame r."
    )
    mag_i: Name | None = Field(
        default="mag_SDSS-i_r_tot_ext", description="Attenuated rest-frame i."
    )
    mag_r_bulge: Name | None = Field(default="mag_SDSS-r_r_bulge_ext", description="The bulge's r.")
    halpha: Name | None = Field(default="L_tot_Halpha_ext", description="H-alpha, 1e40 h^-2 erg/s.")
    nii: Name | None = Field(default="L_tot_NII6583_ext", description="[NII], 1e40 h^-2 erg/s.")
    l870: Name | None = Field(
        default="Ld_870_o", description="Dust emission observed at 870 micron."
    )
    l850: Name | None = Field(
        default="Ld_850_r", description="Dust emission at rest-frame 850 micron."
    )
    halo_mass: Name | None = Field(default="mhhalo", description="Host halo mass, Msun/h.")
    stellar_mass: Name | None = Field(default="mstars_tot", description="Stellar mass, Msun/h.")
    bulge_mass: Name | None = Field(
        default="mstars_bulge", description="Bulge stellar mass, Msun/h."
    )
    bh_mass: Name | None = Field(default="M_SMBH", description="Black hole mass, Msun/h.")
    cold_gas: Name | None = Field(default="mcold", description="Cold gas with helium, Msun/h.")
    molecular_gas: Name | None = Field(
        default="mcold_mol", description="Molecular hydrogen, Msun/h."
    )
    disc_radius: Name | None = Field(default="rdisk", description="Disc half-mass radius, Mpc/h.")
    bulge_radius: Name | None = Field(
        default="rbulge", description="Bulge 3-D half-mass radius, Mpc/h."
    )
    disc_velocity: Name | None = Field(default="vdisk", description="Disc circular velocity, km/s.")
    stellar_metallicity: Name | None = Field(
        default="zstar_tot", description="Metal fraction of stars."
    )
    mag_uv: Name | None = Field(
        default="mag_TH1500_r_tot_ext", description="Attenuated rest-frame 1500 Angstrom."
    )
    disc_sfr: Name | None = Field(
        default="mstardot", description="Quiescent star formation rate, Msun/h/Gyr."
    )
    burst_sfr: Name | None = Field(
        default="mstardot_burst", description="That in bursts, likewise."
    )


class DustSettings(Settings):
    """The arguments of `sample_gals` that are not calibration parameters."""

    dustfile: str = Field(
        default="Data/dust/dust_MW_hz1.0.dat",
        description="Attenuation table, relative to the checkout.",
    )
    emdustfile: str = Field(
        default="0",
        coerce_numbers_to_str=True,
        description="Attenuation table for lines; 0 for none.",
    )
    rfacburst: float = Field(
        default=1.0, gt=0, description="Radius of a burst's dust over the bulge's."
    )
    lambda_break_disk: float = Field(
        default=10_000, gt=0, description="Emissivity break in discs, micron."
    )
    beta2_disk: float = Field(
        default=2.0, description="Emissivity slope in discs beyond the break."
    )
    lambda_break_burst: float = Field(
        default=100, gt=0, description="Emissivity break in bursts, micron."
    )
    upsilon: float = Field(default=1.0, gt=0, description="Rescaling of mass-to-light ratios.")
    iseed: int = Field(default=-81027, description="Seed of the inclinations.")


class GalformSettings(Settings):
    kind: Literal["galform"] = Field("galform", description="Selects this simulator.")

    checkout: Path | None = Field(None, description="The GALFORM source folder.")
    build: str = Field("build", description="Folder of the binaries, relative to the checkout.")
    parameter_file: str = Field(
        "Lacey16_newmg_Nbody_L800.input.ref",
        description="The base parameter file, absolute or relative to the checkout.",
    )
    trees: Path | None = Field(
        None, description="Merger tree files, without subvolume number or extension."
    )
    particles: Path | None = Field(
        None, description="Particle files, likewise; by default those of the base file."
    )
    stellar_pop_dir: Path | None = Field(
        None, description="Folder of stellar population files; by default that of the base file."
    )
    modules: list[str] = Field([], description="Environment modules that match the build.")
    environment: dict[str, Scalar] = Field({}, description="Variables set for the binaries.")

    volume: float = Field(155_626.1, gt=0, description="Of one subvolume, (Mpc/h)^3.")
    omega_m: float = Field(0.307, gt=0, le=1, description="Matter density; space is flat.")
    omega_b: float = Field(0.0482519, gt=0, lt=1, description="Baryon density.")
    h: float = Field(0.6777, gt=0, lt=2, description="H0 / (100 km/s/Mpc).")
    sigma8: float = Field(0.8288, gt=0, description="Amplitude of the power spectrum.")
    power_spectrum: str = Field("Power_Spec/pk_EAGLE_norm.dat", description="GALFORM's `PKfile`.")
    redshift_list: Path | None = Field(
        None, description="Snapshot numbers and redshifts of a simulation other than P-Millennium."
    )

    subvolumes: int = Field(5, ge=1, le=100_000, description="How many are run, from number 0.")
    min_subvolumes: int | None = Field(
        None, ge=1, description="Fewest that must survive; by default more than half."
    )
    joint_snapshots: bool = Field(
        False, description="One `galform2` call writes all of a point's snapshots."
    )
    keep_files: bool = Field(False, description="Keep GALFORM's own output files.")
    scratch: Path | None = Field(
        None, description="Where GALFORM writes; by default in the run store."
    )
    time_limit: float | None = Field(
        None, gt=0, description="Seconds allowed for one attempt at one subvolume."
    )
    seed: int | None = Field(None, description="GALFORM's `ISEED`; by default the base file's.")
    unrecorded_keys: list[str] = Field(
        [], description="Keys that your GALFORM leaves out of `/Parameters`."
    )

    bands: list[int] = Field(
        [49, 204, 205], min_length=1, description="`idband` of UKIRT K (first), SDSS r and SDSS i."
    )
    uv_band: int = Field(200, description="`idband` of `properties.mag_uv`.")
    properties: Properties = Field(Properties(), description="Property names of `sample_gals`.")
    dust: DustSettings = Field(DustSettings(), description="Fixed dust arguments.")
    dust_tables: Literal["ferrara", "benson"] = Field(
        "ferrara", description="`ferrara` is `dust.dustfile`; `benson` is `benson_dustfile`."
    )
    benson_dustfile: str | None = Field(
        None, description="Your attenuation table of Benson (2018), relative to the checkout."
    )
    disc_imf: Literal["base", "chabrier"] = Field(
        "base", description="`chabrier` needs `chabrier_seds`, unless the base file has that IMF."
    )
    chabrier_seds: list[Name] = Field(
        [], description="Your stellar population files for a Chabrier IMF, by rising metallicity."
    )
    submm_unit: Literal["l_nu", "nu_l_nu", "band"] | Annotated[float, Field(gt=0)] | None = Field(
        None,
        description="Unit of dust emission, required for sub-mm data. `l_nu`: 1e40 h^-2 erg/s/Hz. "
        "`nu_l_nu`: 1e40 h^-2 erg/s. `band`: that of band luminosities. Or a number of "
        "h^-2 erg/s/Hz.",
    )
    submm_redshift_power: int = Field(
        0, description="Observer-frame dust emission is multiplied by (1 + z) to this power."
    )
    dustem: bool = Field(False, description="Pass `dustem 850r 870o` to `sample_gals`.")
    imf_table: Path | None = Field(
        None, description="Burst IMFs, with the columns slope, recycle, yield and seds."
    )
    imf_command: str | None = Field(
        None,
        description="Makes the IMF of `{slope}`, and writes `burst_recycle`, `burst_yield` and "
        "`burst_seds` to `{output}`.",
    )

    @property
    def dustfile(self) -> str:
        return (self.dust_tables == "benson" and self.benson_dustfile) or self.dust.dustfile

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if (self.min_subvolumes or 1) > self.subvolumes:
            raise ValueError(f"min_subvolumes is more than the {self.subvolumes} subvolumes.")
        if self.imf_table and self.imf_command:
            raise ValueError("give imf_table or imf_command, not both.")
        return self
