/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * JSON on stdout. Each call takes the member's name, or NULL in an array and at the top. Closing
 * the outermost value ends the line, so a command can print one object or a stream of them.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

void json_object(const char *name);
void json_object_end(void);
void json_array(const char *name);
void json_array_end(void);

/* NULL becomes null. Text that is not printable UTF-8 goes through text_escape(). */
void json_string(const char *name, const char *value);
void json_uint(const char *name, uint64_t value);
/* What is not finite becomes null. */
void json_real(const char *name, double value);
void json_bool(const char *name, bool value);
void json_null(const char *name);
