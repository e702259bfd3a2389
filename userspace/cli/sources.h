/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The LIST arguments and their options, which `load`, `attach`, `build` and `replay` share. */
#pragma once

#include <argp.h>

#include "cli/settings_options.h"
#include "policy/load.h"

/* All zero is empty. */
struct sources {
	/* From the command line. */
	struct vec arguments; /* const char *: the caller adds each LIST with sources_add() */
	struct vec texts;     /* const char * */
	struct given_settings given;
	struct approx_request approx;

	/* For --only, or NULL. A list with a section keeps the settings that are not given. */
	const struct config *in_force;
	const struct config *in_file; /* for a section that has not been loaded yet */

	/* From the files. */
	struct vec lists;
	struct vec settings; /* char *: the text of each list's */
	struct bw_view filter_file;
	struct allowances allowlist;
};

/* argp children whose input is a struct sources. The second lacks what only a load can use. */
extern const struct argp sources_argp;
extern const struct argp build_sources_argp;

void sources_add(struct sources *sources, const char *argument);

/* Whether any LIST or --text was given. */
bool sources_any(const struct sources *sources);

/* Reads the files, and points @request at what they hold. */
int sources_read(struct sources *sources, struct load_request *request);

void sources_free(struct sources *sources);
