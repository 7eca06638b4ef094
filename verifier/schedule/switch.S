/* Stack switching for fiber.c: saves what the calling convention preserves across a call. This
 * file carries no shadow-stack property note, which rightly turns that feature off. */

#define FUNCTION(name) .globl name; .hidden name; .type name, %function; name:

    .text

#if defined(__x86_64__)

/* A frame, upward: MXCSR and the x87 control word, r15, r14, r13, r12, rbx, rbp, return address. */
FUNCTION(dc_stack_switch)
    push %rbp
    push %rbx
    push %r12
    push %r13
    push %r14
    push %r15
    push %rax
    stmxcsr (%rsp)
    fnstcw 4(%rsp)
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    ldmxcsr (%rsp)
    fldcw 4(%rsp)
    pop %rax
    pop %r15
    pop %r14
    pop %r13
    pop %r12
    pop %rbx
    pop %rbp
    ret

FUNCTION(dc_stack_prepare)
    lea -80(%rdi), %rax
    stmxcsr (%rax)
    fnstcw 4(%rax)
    mov %rsi, 32(%rax)
    mov %rdx, 40(%rax)
    movq $0, 48(%rax)
    lea first_call(%rip), %rcx
    mov %rcx, 56(%rax)
    ret

first_call:
    .cfi_startproc
    .cfi_undefined rip
    mov %rbx, %rdi
    call *%r12
    ud2
    .cfi_endproc

#elif defined(__aarch64__)

/* A frame, upward: x19 to x30, d8 to d15, FPCR. */
FUNCTION(dc_stack_switch)
    sub sp, sp, #176
    stp x19, x20, [sp, #0]
    stp x21, x22, [sp, #16]
    stp x23, x24, [sp, #32]
    stp x25, x26, [sp, #48]
    stp x27, x28, [sp, #64]
    stp x29, x30, [sp, #80]
    stp d8, d9, [sp, #96]
    stp d10, d11, [sp, #112]
    stp d12, d13, [sp, #128]
    stp d14, d15, [sp, #144]
    mrs x9, fpcr
    str x9, [sp, #160]
    mov x10, sp
    str x10, [x0]
    mov sp, x1
    ldp x19, x20, [sp, #0]
    ldp x21, x22, [sp, #16]
    ldp x23, x24, [sp, #32]
    ldp x25, x26, [sp, #48]
    ldp x27, x28, [sp, #64]
    ldp x29, x30, [sp, #80]
    ldp d8, d9, [sp, #96]
    ldp d10, d11, [sp, #112]
    ldp d12, d13, [sp, #128]
    ldp d14, d15, [sp, #144]
    ldr x10, [sp, #160]
    cmp x9, x10
    b.eq 1f
    msr fpcr, x10
1:  add sp, sp, #176
    ret

FUNCTION(dc_stack_prepare)
    sub x0, x0, #176
    stp x1, x2, [x0, #0]
    adr x9, first_call
    stp xzr, x9, [x0, #80]
    mrs x9, fpcr
    str x9, [x0, #160]
    ret

first_call:
    .cfi_startproc
    .cfi_undefined x30
    mov x0, x20
    blr x19
    brk #0
    .cfi_endproc

#else
#error "detcheck runs on x86-64 and AArch64"
#endif

    .section .note.GNU-stack, "", %progbits
