// Two threads each free 1 GiB outside the Java heap, while a third asks for safepoints. A fourth, the ticker, wakes
// every 0.1 ms. The figure is the ticker's worst gap from the frees until 0.3 s after them. The result says whether the
// memory is back with the kernel a second after them. With the argument `buffers`, eight threads make and free buffers
// of 64 MiB instead.
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

public final class Freeze {
  private static final long SIZE = 1L << 30;
  private static volatile boolean watching = false;
  private static volatile long worstGap = 0;

  private Freeze() {}

  private interface Step {
    void run() throws Throwable;
  }

  private static Thread start(Step step) {
    Thread thread = new Thread(() -> {
      try {
        step.run();
      } catch (Throwable error) {
        error.printStackTrace();
        Runtime.getRuntime().halt(1);
      }
    });
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  // By reflection, since the compiler warns of every direct use of Unsafe.
  private static MethodHandle unsafe(String name, Class<?>... parameters) throws ReflectiveOperationException {
    Class<?> type = Class.forName("sun.misc.Unsafe");
    Field instance = type.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    return MethodHandles.lookup().unreflect(type.getMethod(name, parameters)).bindTo(instance.get(null));
  }

  private static long resident() throws java.io.IOException {
    String line = Files.readAllLines(Path.of("/proc/self/status")).stream()
        .filter(text -> text.startsWith("VmRSS:")).findFirst().orElseThrow();
    return Long.parseLong(line.replaceAll("\\D", "")) * 1024;
  }

  private static void tick() {
    for (long last = System.nanoTime();;) {
      LockSupport.parkNanos(100_000);
      long now = System.nanoTime();
      if (watching) {
        worstGap = Math.max(worstGap, now - last);
      }
      last = now;
    }
  }

  private static void askForSafepoints() {
    while (true) {
      Thread.getAllStackTraces();
      LockSupport.parkNanos(2_000_000);
    }
  }

  private static void useBuffers() throws Throwable {
    MethodHandle allocate = unsafe("allocateMemory", long.class);
    MethodHandle fill = unsafe("setMemory", long.class, long.class, byte.class);
    MethodHandle read = unsafe("getByte", long.class);
    MethodHandle free = unsafe("freeMemory", long.class);
    AtomicLong sum = new AtomicLong();
    Thread[] threads = new Thread[8];
    for (int i = 0; i < threads.length; ++i) {
      threads[i] = start(() -> {
        for (byte round = 0; round < 4; ++round) {
          long address = (long) allocate.invokeExact(SIZE / 16);
          fill.invokeExact(address, SIZE / 16, round);
          sum.addAndGet((byte) read.invokeExact(address + SIZE / 32));
          free.invokeExact(address);
        }
      });
    }
    for (Thread thread : threads) {
      thread.join();
    }
    System.out.println(sum);
  }

  public static void main(String[] arguments) throws Throwable {
    if (arguments.length > 0) {
      useBuffers();
    } else {
      freeze();
    }
  }

  private static void freeze() throws Throwable {
    MethodHandle allocate = unsafe("allocateMemory", long.class);
    MethodHandle fill = unsafe("setMemory", long.class, long.class, byte.class);
    MethodHandle free = unsafe("freeMemory", long.class);
    CyclicBarrier together = new CyclicBarrier(3);
    Step release = () -> {
      free.invokeExact((long) allocate.invokeExact(1L));
      long address = (long) allocate.invokeExact(SIZE);
      fill.invokeExact(address, SIZE, (byte) 1);
      together.await();
      together.await();
      free.invokeExact(address);
      together.await();
    };
    start(release);
    start(release);
    together.await();
    long before = resident();
    start(Freeze::tick);
    start(Freeze::askForSafepoints);
    // The ticker's code is compiled in this time.
    Thread.sleep(1000);

    watching = true;
    Thread.sleep(300);
    worstGap = 0;
    together.await();
    together.await();
    Thread.sleep(300);
    long gap = worstGap;
    Thread.sleep(700);
    System.out.println("figure: " + gap + "\nreturned: " + (before - resident() > 1.8 * SIZE));
  }
}
