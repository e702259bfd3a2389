/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* `limit`: one limit set or removed by hand, as a change of the generation in force. */
#pragma once

#include "base/error.h"
#include "policy/change.h"

/* Puts @limit in the place of its namesake, or removes that if @limit has only a name. */
int limit_change(struct change *change, const struct limit *limit, struct error *error);
