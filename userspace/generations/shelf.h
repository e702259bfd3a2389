/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The entries that one command works with, by digest: those that it has read from their sources,
 * and those that it has taken from the disk. What it gives out lasts until shelf_free().
 */
#pragma once

#include "base/error.h"
#include "filter/view.h"
#include "generations/generation.h"

/* All zero is empty. */
struct shelf {
	struct vec versions;	    /* private */
	struct vec owned;	    /* struct list: freed with the shelf */
	struct bw_view filter_file; /* borrowed, unless it came from the disk */
	uint64_t filter_digest;
	bool owns_filter_file;
};

/* Borrows @list, whose entries_digest() is @digest. @inputs is as for entries_write(). */
void shelf_add(struct shelf *shelf, uint64_t digest, const struct list *list, uint64_t inputs);

/* Sets @list to the entries of @held, with its name and options. False if they are lost. */
bool shelf_get(struct shelf *shelf, const struct held_list *held, struct list *list);

bool shelf_has(struct shelf *shelf, const struct held_list *held);

/* What the entries of @held were last read from, or 0. */
uint64_t shelf_inputs(struct shelf *shelf, const struct held_list *held);

/* Borrows @file, and returns its digest. */
uint64_t shelf_add_filter_file(struct shelf *shelf, const struct bw_view *file);

/* NULL if it is lost. */
const struct bw_view *shelf_get_filter_file(struct shelf *shelf, uint64_t digest);

/* Writes what @next names, unless it is on the disk for @before and has not been read again. */
void shelf_store(struct shelf *shelf, const struct generation *next,
		 const struct generation *before, struct error *error);

void shelf_free(struct shelf *shelf);
#define AUTO_SHELF __attribute__((cleanup(shelf_free)))
