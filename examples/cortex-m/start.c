/* What a Cortex-M4 needs before newlib's start-up code: a vector table, and its floating-point unit switched on. */
#include <stdint.h>

void _start(void);
extern char __stack[];

static void reset(void) {
  *(volatile uint32_t *)0xE000ED88 |= 0xFu << 20; /* CPACR: full access to coprocessors 10 and 11 */
  __asm__ volatile("dsb; isb");
  _start();
}

__attribute__((section(".vectors"), used)) static const struct {
  char *stack;
  void (*reset)(void);
} vectors = {__stack, reset};
