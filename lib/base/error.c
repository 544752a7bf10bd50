#include "base/error.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MESSAGE_CAPACITY = 2048 };

static _Thread_local char last_message[MESSAGE_CAPACITY];

static pthread_mutex_t handler_lock = PTHREAD_MUTEX_INITIALIZER;
static ferry_error_handler *user_handler;
static void *user_handler_context;

const char *ferry_last_error(void) { return last_message; }

void ferry_impl_set_error(const char *format, ...) {
    char message[MESSAGE_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(last_message, message, strlen(message) + 1);
}

void ferry_impl_copy_error(char *to, size_t room) {
    const size_t length = strnlen(last_message, room - 1);
    memcpy(to, last_message, length);
    to[length] = '\0';
}

void ferry_impl_warn(const char *format, ...) {
    char message[MESSAGE_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "ferry: %s\n", message);
}

void ferry_set_error_handler(ferry_error_handler *handler, void *context) {
    pthread_mutex_lock(&handler_lock);
    user_handler = handler;
    user_handler_context = context;
    pthread_mutex_unlock(&handler_lock);
}

void ferry_impl_raise(ferry_status status) {
    pthread_mutex_lock(&handler_lock);
    ferry_error_handler *handler = user_handler;
    void *context = user_handler_context;
    pthread_mutex_unlock(&handler_lock);
    if (handler) {
        handler(status, last_message, context);
        return;
    }
    fprintf(stderr, "ferry: error: %s\n", last_message);
    exit(EXIT_FAILURE);
}
