/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The entries behind a loaded image, for a search that reads few of them and checks none. */
#pragma once

#include "filter/view.h"
#include "generations/entries.h"

/* All zero is closed. */
struct loaded_lists {
	struct vec lists; /* struct list, in groups; without those whose entries are lost */
	struct vec files; /* struct entries */
};

/* @image may be NULL. */
void loaded_lists_open(struct loaded_lists *loaded, const struct bw_header *image);
void loaded_lists_close(struct loaded_lists *loaded);
