"""What the names of brain structures say about them. The word lists are model-labelled."""

import re

from tgal_engine.data.atlas import Matter

GREY = re.compile(r"nucle|cortex|ctx|\bgr[ae]y\b|\blayer")
NOT_GREY = {
    Matter.OUTSIDE: re.compile(
        r"spinal cord|inner ear|cochlea\b|vestibular apparatus|spiral ganglion|^(unknown|background|clear label)$"
    ),
    Matter.CSF: re.compile(
        r"\bventric|\bvent\b(?! ?[a-z])|\bcsf\b|cerebrospinal|aqueduct|central canal|choroid plexus"
    ),
    Matter.WHITE: re.compile(
        r"white matter|\bwm\b|\btracts?\b|commissur|callos|^cc |fornix|fimbria|alveus|fascicul|lemnisc|\bpeduncles?\b"
        r"|\bnerve|\bfib(er|re)s?\b|decussation|chiasm|capsule|radiat|brachium|\bstriae?\b|medullary|\blamina\b"
        r"|trapezoid body|pathways?\b|cingulum bundle"
    ),
}
# The first match counts.
SYSTEMS = {
    "Midbrain and hindbrain": r"collicul|tectal|tegment|peduncular nucleus(?<!entopeduncular nucleus)|periaqueduct"
    r"|brainstem|cerebell|pont|\bpons|oliv|cochlear|trigeminal|raphe|lemniscus|trapezoid|sagulum|periventricular gr",
    "Basal ganglia": r"striat|caudat|putamen|accumbens|pallid|nigra|subthalam|entopeduncular",
    "Amygdala and hypothalamus": r"amygdal|hypothalam|stria terminalis|sept(um|al)|basal forebrain|preoptic|mammill",
    "Thalamus": r"thalam|geniculate|habenul|incerta|forel|pineal|intralaminar|parafascicular|limitans|medullaris",
    "Hippocampal": r"hippocamp|ammonis|\bca[123]\b|dentate|subicul|rhinal|fasciola",
    "Olfactory": r"olfact|piriform|taenia",
    "Insular": r"insula|claustrum|gustatory|visceral",
    "Auditory": r"auditory|temporal",
    "Visual": r"visual|occipital",
    "Sensorimotor": r"somatosens|motor|barrel|frontal association area 3",
    "Cingulate and parietal": r"cingul|ret?r?osplen|parietal",
    "Prefrontal": r"orbit|limbic|frontal",
}
# Structures near the two ends of the front-back axis, and of the top-bottom one.
ANTERIOR = re.compile(r"olfactory bulb|prelimbic|infralimbic|orbit|accumbens|frontal")
POSTERIOR = re.compile(r"cerebell|collicul|visual cortex|visual area|occipital|entorhinal|pont|\bpons|periaqueduct")
DORSAL = re.compile(r"motor (cortex|area)|somatosens|visual (cortex|area)|retrosplen|parietal|cingul|precentral")
VENTRAL = re.compile(r"hypothalam|amygdal|piriform|pont|\bpons|nigra|interpeduncular|olfactory tubercle|preoptic")
# For the check of real networks; the first that any region matches is used.
SOMATOSENSORY = (
    re.compile(r"barrel|\bs1 ?bf|somatosensory cortex be\b"),
    re.compile(r"primary somatosens|\bs1\b|\bssp\b"),
    re.compile(r"(?<!secondary )(?<!supplemental )somatosens"),
)
CINGULATE = (
    re.compile(r"anterior cingul|primary cingul|cingul\w+ (cortex |area )+1\b|\baca[lrdv]?\b|\bcg ?1?\b|\bacc\b"),
    re.compile(r"(?<!posterior )cingula[tr]"),
)


def plain(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", name.casefold()))


def matter_of(name: str) -> Matter:
    """Grey unless the name says otherwise. The nucleus of a tract is grey."""
    words = plain(name)
    kinds = (kind for kind, form in NOT_GREY.items() if form.search(words))
    return Matter.GREY if GREY.search(words) and "white matter" not in words else next(kinds, Matter.GREY)


def system_of(name: str) -> str:
    return next((system for system, form in SYSTEMS.items() if re.search(form, plain(name))), "")
