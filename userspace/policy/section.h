/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The versions of one configured list that could go into force, each read and guarded. */
#pragma once

#include "base/error.h"
#include "policy/change.h"

enum occasion {
	OCCASION_LOAD,	 /* any failure changes nothing; lists given by hand are dropped */
	OCCASION_UPDATE, /* in this and the rest, a list that fails stays as it was */
	OCCASION_START,
	OCCASION_TIMER, /* it never reads the configuration */
};

/* Whether a timer or a boot is making the change. */
bool occasion_is_unattended(enum occasion occasion);

/* From the least wanted to the most. */
enum version_kind {
	VERSION_HELD,	  /* as the generation has it */
	VERSION_LOCAL,	  /* its files, or a feed's last good copy */
	VERSION_DOWNLOAD, /* a feed's candidate */
	VERSIONS,
};

/* Start from all zero but the first three. */
struct section {
	const struct config_list *source;
	bool force;
	bool resumes; /* if it was rolled back, it is refreshed again */

	struct vec versions[VERSIONS]; /* struct held_list: several for a directory, or none */
	enum version_kind ceiling;     /* it uses the best version up to this one */
	uint32_t stays;		       /* HELD_BY_HAND or HELD_ROLLED_BACK, if it was not read */
	char *failure;		       /* why a version was refused, or NULL */
	bool local_has_failed;
};

/* Fills @source with a section that stands for the `allow` keys of @config. */
void section_of_allow_files(struct config_list *source, const struct config *config);

/* Takes the held version from @change->next, and puts what it reads on the change's shelf. */
void section_read(struct section *section, struct change *change, enum occasion occasion,
		  struct error *error);

/* Gives up the version @kind, and keeps @cause as the section's failure. */
void section_refuse(struct section *section, enum version_kind kind, const char *cause);

/* The best version that it has up to its ceiling. The held one may have no lists. */
enum version_kind section_version(const struct section *section);

void section_free(struct section *section);

/* Whether @lists hold just what @source would give now. It parses only in doubt, and says nothing.
 */
bool section_is_current(const struct config_list *source, const struct vec *lists,
			struct shelf *shelf);
