/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The LIST arguments and their options, which `load`, `attach`, `build` and `replay` share. */
#pragma once

#include "cli/settings_options.h"
#include "policy/load.h"

/* All zero is empty. */
struct sources {
	/* From the command line. */
	struct vec arguments; /* const char * */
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

/* These declare the options. The second lacks those that only a load can use. */
void options_sources(struct sources *sources);
void options_build_sources(struct sources *sources);

/* After options_parse(): takes the LIST arguments, and checks that the options go together. */
void sources_take(struct sources *sources, char *const *lists, int count);

/* Whether any LIST or --text was given. */
bool sources_any(const struct sources *sources);

/* Reads the files, and points @request at what they hold. */
int sources_read(struct sources *sources, struct load_request *request);

void sources_free(struct sources *sources);
