/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What one command leaves for a later one about an interface. A reboot makes it void. */
#pragma once

#include "links/link.h"

/* NULL if there is none. The caller frees it. */
char *note_read(const struct link *link, const char *topic);

/* @text is one line. NULL removes the note. */
int note_write(const struct link *link, const char *topic, const char *text);
