/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The files that generations are made of. Each is replaced whole, and ends with a line that holds
 * its checksum. One that cannot be written is pinned in a map until it can, so that a full disk
 * stops no change.
 */
#pragma once

#include <stdbool.h>
#include <sys/uio.h>

#include "base/error.h"
#include "base/memory.h"

/* In the order in which they must reach the disk: each kind names files of those before it. */
enum state_kind {
	STATE_ENTRIES,	  /* entries/DIGEST */
	STATE_GENERATION, /* generations/NUMBER */
	STATE_DECLINED,	  /* one file, whose key is 0 */
	STATE_CONFIRMED,  /* the same */
	STATE_KINDS,
};

/* All zero is closed. */
struct state_file {
	const char *bytes;
	size_t size; /* without the checksum */
	void *mapping;
	size_t mapped;
};

/*
 * False if it is missing or damaged. The second skips the checksum, which is quick for a large
 * file.
 */
bool state_file_open(struct state_file *file, enum state_kind kind, uint64_t key);
bool state_file_open_unchecked(struct state_file *file, enum state_kind kind, uint64_t key);

void state_file_close(struct state_file *file);
#define AUTO_STATE_FILE __attribute__((cleanup(state_file_close)))

/*
 * If the disk refuses it, this warns and pins it. `status --check` then fails until
 * state_files_flush() has worked.
 */
void state_file_write(enum state_kind kind, uint64_t key, const struct iovec *parts, size_t count,
		      struct error *error);

/* As state_file_write(), for a change that can wait: a failure leaves the file as it was. */
void state_file_rewrite(enum state_kind kind, uint64_t key, const struct iovec *parts,
			size_t count);

/* Whether the disk has it, whole or damaged. */
bool state_file_exists(enum state_kind kind, uint64_t key);

/* Finds out by writing a file, which it removes again. */
bool state_files_can_be_written(void);

void state_file_remove(enum state_kind kind, uint64_t key);

/* What it takes of the disk. */
uint64_t state_file_bytes(enum state_kind kind, uint64_t key);

/* Fills @keys with a uint64_t for each file of @kind, in ascending order. */
void state_files_list(enum state_kind kind, struct vec *keys);

/* Writes the pinned files to the disk. Returns whether none is left. */
bool state_files_flush(void);

/* Whether any file is only pinned, and whether this one is. */
bool state_files_are_pending(void);
bool state_file_is_pending(enum state_kind kind, uint64_t key);

/*
 * Held while adding or removing files, so that no new one is taken for unused. Returns an fd to
 * close, or -1.
 */
int state_files_lock(void);

/* Returns 0, or -1 with errno set. */
int state_files_remove_all(void);
