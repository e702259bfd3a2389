/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Numbers on the command line. A bad one ends the command, through argp_error(). */
#pragma once

#include <argp.h>
#include <stdint.h>

/* A false-positive rate, as share_parse() reads it. */
double rate_argument(struct argp_state *state, const char *text);

/* As count_parse(). */
uint64_t count_argument(struct argp_state *state, const char *text, uint64_t most);

/* --bits and --hashes: an argp child whose input is a struct approx_request. */
extern const struct argp approx_size_argp;
