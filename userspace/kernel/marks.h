/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Marks: short notes that the tools leave for each other beside an instance's pins, as symbolic
 * links. Like the maps, they need no disk and end with the boot. A name may hold no dot.
 */
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "base/memory.h"

struct mark {
	char name[NAME_MAX + 1];
	char text[512];
};

/* These say nothing, and tell whether it worked. Where marks cannot be written, nor can pins. */
bool mark_set(const char *name, const char *text);
bool mark_clear(const char *name);
void marks_clear(const char *prefix);

/* A mark whose name starts so says what could not be written to disk, and fails `status --check`.
 */
#define MARK_UNSAVED "unsaved_"

/* Whether it is set. If not, the text is empty. */
bool mark_read(const char *name, struct mark *mark);

bool mark_is_set(const char *name);

/* Whether the mark is set, and to @text. */
bool mark_is(const char *name, const char *text);

/* Appends a struct mark for each whose name starts with @prefix. */
void marks_read(const char *prefix, struct vec *marks);
