/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Marks about an interface. */
#pragma once

#include "kernel/marks.h"
#include "links/link.h"

/* Its text is empty if there is none. */
struct mark note_read(const struct link *link, const char *topic);

/* NULL removes the note. */
void note_write(const struct link *link, const char *topic, const char *text);

void notes_forget_vanished(void);
