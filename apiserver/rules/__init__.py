"""Each kind's defaults and validation. Defaults edit fresh JSON; checks yield Problems."""
