/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Making the live table what the journal says, and the other way round. */
#pragma once

#include "bans/live.h"
#include "base/error.h"

/* Adds what is in force in @journal, and sets @exact if the table then has nothing else. */
int journal_to_table(const struct instance *instance, const struct journal *journal, bool *exact,
		     struct error *error);

/* Gives the timed bans of earlier boots the ends that @journal has for them, earlier or later. */
int journal_retime_table(const struct instance *instance, const struct journal *journal,
			 struct error *error);

/* Writes to @draft each ban in which the table differs from @journal. */
int journal_from_table(const struct instance *instance, const struct journal *journal,
		       struct journal_draft *draft, struct error *error);
