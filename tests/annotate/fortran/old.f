C     SUBROUTINE COMMENT
      SUBROUTINE FILL(U,
     1                N)
      DIMENSION U(N)
      DO 10 I = 1, N
      U(I) = HALF(1.0)
   10 CONTINUE
      END
      FUNCTION HALF(X)
      HALF = X / 2
      END
