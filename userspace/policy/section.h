/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The versions of one configured list that could go into force, each read and guarded. */
#pragma once

#include "policy/change.h"

/* From the least wanted to the most. */
enum version_kind {
	VERSION_ACCEPTED, /* as it was last in force, from the saved lists */
	VERSION_LOCAL,	  /* its files, or a feed's last good copy */
	VERSION_DOWNLOAD, /* a feed's candidate */
	VERSIONS,
};

/* A directory gives several lists. Each is borrowed. */
struct version {
	bool is_usable;
	struct vec lists; /* struct list */
	struct vec facts; /* struct list_facts */
};

/* All zero but @source is unread. */
struct section {
	const struct config_list *source;
	struct version versions[VERSIONS];
	enum version_kind reach; /* it uses the best version up to this one */
	bool is_by_hand;	 /* `load --only` has replaced it */
	bool is_expired;
	bool is_unfetched;
	bool has_failed;
};

/* What the sections of one plan have in common. */
struct section_context {
	struct change *change;
	const struct manifest *accepted;
	const struct saved_lists *saved; /* of @accepted */
	bool takes_downloads;
	bool keeps_by_hand;
	bool skips_files; /* a local list is taken only as it was accepted */
};

/* Sets @has_failed if the best version is not usable. */
void section_read(struct section *section, const struct section_context *context);

/* The accepted list that @facts describe, or NULL if not all of it was saved. */
const struct list *section_recall(const struct section_context *context,
				  const struct list_facts *facts);

/* Keeps the last message as the section's failure. */
void section_fail(struct section *section, const struct section_context *context);

/* NULL if it has none. */
struct version *section_version(struct section *section);

void section_free(struct section *section);

/* A digest of its settings and its files or last good copy. It parses nothing, and says nothing. */
uint64_t section_inputs(const struct config_list *source);

/* The same of all that the operator writes: the configuration, and the local files that it names.
 */
uint64_t config_inputs(const struct config *config);
