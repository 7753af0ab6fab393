"""Any text as LaTeX that pdflatex sets with no package."""

import re
import unicodedata

_SPECIAL = {char: "\\" + char for char in "&%#_$"} | {char: f"{{{char}}}" for char in "[]*`"}
_SPECIAL |= {"~": r"\~{}", "^": r"\^{}", '"': r"{\ttfamily\char34}"}
_SPECIAL |= {"–": "--", "—": "---", "‘": "{`}", "’": "'", "“": "``", "”": "''"}
_LETTERS = "ßss æae ÆAE œoe ŒOE øo ØO łl ŁL ıi"
_SPECIAL |= {pair[0]: f"{{\\{pair[1:]}}}" for pair in _LETTERS.split()}
_GREEK = r"""α\alpha β\beta γ\gamma δ\delta ε\epsilon ζ\zeta η\eta θ\theta ι\iota κ\kappa λ\lambda
μ\mu ν\nu ξ\xi οo π\pi ρ\rho ς\varsigma σ\sigma τ\tau υ\upsilon φ\phi χ\chi ψ\psi ω\omega Γ\Gamma
Δ\Delta Θ\Theta Λ\Lambda Ξ\Xi Π\Pi Σ\Sigma Υ\Upsilon Φ\Phi Ψ\Psi Ω\Omega ΑA ΒB ΕE ΖZ ΗH ΙI ΚK ΜM ΝN
ΟO ΡP ΤT ΧX"""
_SIGNS = r"""\\backslash {\{ }\} << >> || ×\times ±\pm ∓\mp −- ⁄/ ·\cdot ≤\leq ≥\geq ≠\neq ≈\approx
∼\sim ≃\simeq ≡\equiv ∝\propto ∞\infty ≪\ll ≫\gg →\rightarrow ←\leftarrow ☉\odot ⊙\odot ⊕\oplus
★\star ⋆\star ∗\ast •\bullet †\dagger ‡\ddagger ∂\partial ∇\nabla √\surd ⟨\langle ⟩\rangle ℓ\ell
°{}^\circ ′{}' ″{}'' ≲\stackrel{<}{\sim} ≳\stackrel{>}{\sim}"""
MATHEMATICS = {pair[0]: pair[1:] for pair in f"{_GREEK} {_SIGNS}".split()}
_ACCENTED = "à` á' â^ ã~ ā= ău ȧ. ä\" år őH ǎv çc"
_ACCENTS = {unicodedata.normalize("NFD", pair[0])[1]: pair[1] for pair in _ACCENTED.split()}
_PIECES = re.compile(r"(?P<up>[⁰¹²³⁴-⁹⁺⁻]+)|(?P<down>[₀-₉₊₋]+)|-(?=-)|.", re.DOTALL)


def latex_text(text: str) -> str:
    """A character that LaTeX's own fonts lack is written as its code point."""
    return _PIECES.sub(_piece, unicodedata.normalize("NFC", re.sub(r"\s+", " ", text)))


def _piece(match: re.Match[str]) -> str:
    if match.lastgroup:
        digits = unicodedata.normalize("NFKC", match[0]).replace("−", "-")
        return f"${{}}{'^' if match.lastgroup == 'up' else '_'}{{{digits}}}$"
    return "-{}" if match.string.startswith("--", match.start()) else _character(match[0])


def _character(char: str) -> str:
    if char in _SPECIAL:
        return _SPECIAL[char]
    if char in MATHEMATICS:
        return f"${MATHEMATICS[char]}$"
    if char.isascii() and char.isprintable():
        return char
    parts = unicodedata.normalize("NFKD", char)
    base, mark = parts[0], parts[1:]
    if mark in _ACCENTS and base.isascii() and base.isalpha():
        return f"\\{_ACCENTS[mark]}{{{base}}}"
    if parts != char and not any(map(unicodedata.combining, parts)):
        return "".join(map(_character, parts))
    return f"{{[}}U+{ord(char):04X}{{]}}"
